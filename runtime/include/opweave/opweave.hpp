/**
 * Opweave for C++17: tensors that release themselves, and a function for each operator.
 *
 *     auto x = ow::Tensor::of<float>({3, 1, 2, 9, 7, 8}, {2, 3});
 *     auto [values, indices] = ow::median(x * 2, 1);
 *
 * A failure throws ow::Error. All of it is inline, over the C interface.
 */
#ifndef OPWEAVE_HPP
#define OPWEAVE_HPP

#include <algorithm>
#include <complex>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "opweave.h"

namespace ow {

class Error : public std::runtime_error {
  public:
    Error(ow_status status, const std::string &message)
        : std::runtime_error(message), status_(status) {}

    ow_status status() const noexcept { return status_; }

  private:
    ow_status status_;
};

/** Throws the failure of a C function. */
inline void throw_if_failed(ow_status status) {
    if (status != OW_OK)
        throw Error(status, ow_last_error());
}

/* Nothing in here is part of the interface. */
namespace detail {

template <bool Holds> using If = std::enable_if_t<Holds, int>;

template <class T> constexpr bool is_complex = false;
template <class T> constexpr bool is_complex<std::complex<T>> = true;

template <class T> constexpr ow_dtype dtype_of() {
    static_assert(std::is_arithmetic_v<T> || is_complex<T>, "no dtype has this type");
    if constexpr (std::is_same_v<T, bool>)
        return OW_BOOL;
    else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>)
        return sizeof(T) == 1   ? OW_INT8
               : sizeof(T) == 2 ? OW_INT16
               : sizeof(T) == 4 ? OW_INT32
                                : OW_INT64;
    else if constexpr (std::is_integral_v<T>)
        return sizeof(T) == 1   ? OW_UINT8
               : sizeof(T) == 2 ? OW_UINT16
               : sizeof(T) == 4 ? OW_UINT32
                                : OW_UINT64;
    else {
        static_assert(sizeof(T) <= (is_complex<T> ? 16 : 8), "no dtype is this wide");
        if constexpr (is_complex<T>)
            return sizeof(T) == 8 ? OW_COMPLEX64 : OW_COMPLEX128;
        else
            return sizeof(T) == 4 ? OW_FLOAT32 : OW_FLOAT64;
    }
}

/* A bool parameter, which no number or pointer is taken for. */
struct Bool {
    template <class T, If<std::is_same_v<T, bool>> = 0> Bool(T given) : value(given) {}
    bool value;
};

template <class T> const T *address(const std::optional<T> &value) {
    return value ? &*value : nullptr;
}

inline const bool *address(const std::optional<Bool> &flag) {
    return flag ? &flag->value : nullptr;
}

} // namespace detail

/** An exact number of any kind, or None. */
class Scalar {
  public:
    Scalar(std::nullopt_t = std::nullopt) : value_(ow_none()) {}
    Scalar(ow_scalar value) : value_(value) {}

    template <class T, detail::If<std::is_arithmetic_v<T> || detail::is_complex<T>> = 0>
    Scalar(T number) {
        if constexpr (std::is_same_v<T, bool>)
            value_ = ow_bool(number);
        else if constexpr (detail::is_complex<T>)
            value_ = ow_complex(number.real(), number.imag());
        else if constexpr (std::is_floating_point_v<T>)
            value_ = ow_float(static_cast<double>(number));
        else if constexpr (std::is_signed_v<T>)
            value_ = ow_int(number);
        else
            value_ = ow_uint(number);
    }

    /** As static_cast converts. A complex number gives a real type its real part, and None is 0. */
    template <class T> T to() const {
        if constexpr (detail::is_complex<T>) {
            using Part = typename T::value_type;
            const bool has_parts = value_.kind == OW_SCALAR_COMPLEX;
            return T(to<Part>(), static_cast<Part>(has_parts ? value_.as.parts[1] : 0));
        } else {
            switch (value_.kind) {
            case OW_SCALAR_BOOL: return static_cast<T>(value_.as.boolean);
            case OW_SCALAR_INT: return static_cast<T>(value_.as.integer);
            case OW_SCALAR_UINT: return static_cast<T>(value_.as.unsigned_integer);
            case OW_SCALAR_FLOAT: return static_cast<T>(value_.as.real);
            case OW_SCALAR_COMPLEX: return static_cast<T>(value_.as.parts[0]);
            default: return T();
            }
        }
    }

    ow_scalar get() const noexcept { return value_; }

  private:
    ow_scalar value_;
};

namespace detail {

/* A list parameter, from braces or any range. With a `Length`, one item stands for that many.
 * `Stored` is the C form of an item. */
template <class Item, class Stored, class CList, size_t Length = 0, bool IsOptional = false>
class List {
  public:
    List(std::initializer_list<Item> items) { assign(items); }

    template <
        class Range,
        If<std::is_convertible_v<decltype(*std::begin(std::declval<const Range &>())), Item>> = 0>
    List(const Range &items) {
        assign(items);
    }

    template <class T, If<(Length > 0) && std::is_arithmetic_v<T> &&
                          std::is_same_v<T, bool> == std::is_same_v<Item, bool>> = 0>
    List(T item) : items_(Length, {static_cast<Stored>(item)}) {}

    template <bool Allowed = IsOptional, If<Allowed> = 0> List(std::nullopt_t) : is_none_(true) {}

    CList get() const { return {reinterpret_cast<const Stored *>(items_.data()), items_.size()}; }

    const CList *address() const {
        view_ = get();
        return is_none_ ? nullptr : &view_;
    }

  private:
    template <class Range> void assign(const Range &items) {
        items_.reserve(static_cast<size_t>(std::distance(std::begin(items), std::end(items))));
        for (const auto &item : items) {
            if constexpr (std::is_class_v<Item>)
                items_.push_back({static_cast<const Item &>(item).get()});
            else
                items_.push_back({static_cast<Stored>(item)});
        }
    }

    struct Slot { /* a std::vector<bool> would have no array */
        Stored value;
    };
    std::vector<Slot> items_;
    mutable CList view_ = {};
    bool is_none_ = false;
};

using Ints = List<int64_t, int64_t, ow_ints>;

} // namespace detail

/** A reference to a tensor, or None. A copy is another reference to the same one. */
class Tensor {
  public:
    Tensor() noexcept = default;
    Tensor(std::nullopt_t) noexcept {}
    Tensor(const Tensor &other) noexcept : handle_(ow_tensor_retain(other.handle_)) {}
    Tensor(Tensor &&other) noexcept : handle_(other.release()) {}
    ~Tensor() { ow_tensor_release(handle_); }

    Tensor &operator=(Tensor other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }

    /** Takes over a reference that a C function gave, from a scope too if one owns it. */
    static Tensor adopt(ow_tensor *handle) noexcept {
        Tensor tensor;
        tensor.handle_ = ow_scope_detach(handle);
        return tensor;
    }

    /** Another reference to a tensor that the caller keeps. */
    static Tensor share(const ow_tensor *handle) noexcept {
        Tensor tensor;
        tensor.handle_ = ow_tensor_retain(handle);
        return tensor;
    }

    /** Contiguous, with elements that are not set. */
    static Tensor empty(const detail::Ints &shape, ow_dtype dtype, ow_device device = ow_cpu()) {
        ow_tensor *made = nullptr;
        throw_if_failed(ow_tensor_empty(dtype, shape.get(), device, &made));
        return adopt(made);
    }

    /** Borrows contiguous CPU memory, which must outlive the tensor. If const, it is read-only. */
    template <class T> static Tensor wrap(T *data, const detail::Ints &shape) {
        using Element = std::remove_const_t<T>;
        ow_tensor *made = nullptr;
        throw_if_failed(ow_tensor_wrap_strided(
            const_cast<Element *>(data), detail::dtype_of<Element>(), shape.get(), nullptr,
            ow_cpu(), std::is_const_v<T>, nullptr, nullptr, &made));
        return adopt(made);
    }

    /** A copy of these elements, in row-major order. */
    template <class T> static Tensor of(const std::vector<T> &elements, const detail::Ints &shape) {
        Tensor tensor = empty(shape, detail::dtype_of<T>());
        if (static_cast<size_t>(tensor.numel()) != elements.size())
            throw Error(OW_ERROR_SHAPE, "Tensor::of: the shape has " +
                                            std::to_string(tensor.numel()) + " elements, not " +
                                            std::to_string(elements.size()));
        std::copy(elements.begin(), elements.end(), tensor.data<T>());
        return tensor;
    }

    template <class T> static Tensor of(const std::vector<T> &elements) {
        return of(elements, {static_cast<int64_t>(elements.size())});
    }

    /** For the C interface: the handle, which it still owns; or the same, which the caller does. */
    ow_tensor *get() const noexcept { return handle_; }
    [[nodiscard]] ow_tensor *release() noexcept { return std::exchange(handle_, nullptr); }

    bool is_none() const noexcept { return handle_ == nullptr; }
    ow_dtype dtype() const noexcept { return ow_tensor_dtype(handle_); }
    ow_device device() const noexcept { return ow_tensor_device(handle_); }
    int64_t ndim() const noexcept { return ow_tensor_ndim(handle_); }
    int64_t numel() const noexcept { return ow_tensor_numel(handle_); }
    std::vector<int64_t> shape() const { return copy_of(ow_tensor_shape(handle_)); }
    std::vector<int64_t> strides() const { return copy_of(ow_tensor_strides(handle_)); }
    bool is_contiguous() const noexcept { return ow_tensor_is_contiguous(handle_); }

    /** The element at index 0, on the tensor's device. `T` must be the type of its dtype. */
    template <class T> T *data() const {
        constexpr ow_dtype wanted = detail::dtype_of<std::remove_const_t<T>>();
        if (dtype() != wanted)
            throw Error(OW_ERROR_TYPE, std::string("Tensor::data: the tensor is ") +
                                           ow_dtype_name(dtype()) + ", not " +
                                           ow_dtype_name(wanted));
        return static_cast<T *>(ow_tensor_data(handle_));
    }

    /** One element of any dtype, on any device. A 0-d tensor needs no index. */
    template <class T> T at(const detail::Ints &index = std::initializer_list<int64_t>()) const {
        ow_scalar value = {};
        throw_if_failed(ow_tensor_get(handle_, index.get(), &value));
        return Scalar(value).to<T>();
    }

    void set(const detail::Ints &index, Scalar value) const {
        throw_if_failed(ow_tensor_set(handle_, index.get(), value.get()));
    }

    Tensor to(ow_device destination) const {
        ow_tensor *made = nullptr;
        throw_if_failed(ow_tensor_to_device(handle_, destination, &made));
        return adopt(made);
    }

  private:
    static std::vector<int64_t> copy_of(ow_ints list) { return {list.data, list.data + list.size}; }

    ow_tensor *handle_ = nullptr;
};

namespace detail {

/* Owns a `Tensor[]` result until its items have been taken. */
class ListResult {
  public:
    explicit ListResult(ow_tensor_list *list) noexcept : list_(list) {}
    ListResult(const ListResult &) = delete;
    ListResult &operator=(const ListResult &) = delete;
    ~ListResult() { ow_tensor_list_release(list_); }

    std::vector<Tensor> items() const {
        std::vector<Tensor> tensors(ow_tensor_list_size(list_));
        for (size_t i = 0; i < tensors.size(); i++)
            tensors[i] = Tensor::share(ow_tensor_list_get(list_, i));
        return tensors;
    }

  private:
    ow_tensor_list *list_;
};

} // namespace detail
} // namespace ow

#include "opweave_ops.hpp"

#endif
